// Builds the memory part of a prompt. Usage: node with_node_postgres.mjs URL
import pg from "pg";

const db = new pg.Client(process.argv[2]);
await db.connect();

// node-postgres would send an array as a PostgreSQL array, so JSON goes as a string.
const turn = JSON.stringify([{ role: "user", content: "I am allergic to peanuts." }]);
await db.query("SELECT mem_ingest_messages($1, $2, custom_id => $3)", ["user:mei", turn, "chat-1"]);

const { rows } = await db.query("SELECT mem_context($1, $2, 500) AS context", ["user:mei", "what can I not eat?"]);
console.log(rows[0].context);
await db.end();
