// Drives the official npm client, and prints every reply for test_npm.py to hold to the contract.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

const [folder, baseURL, apiKey, containerTag] = process.argv.slice(2);
const { Supermemory, NotFoundError, toFile } = createRequire(`${folder}/`)("supermemory");

async function recording(url, request) {
  const response = await fetch(url, request);
  if (String(url).startsWith(baseURL)) {
    const text = await response.clone().text();
    console.log(JSON.stringify([request.method, new URL(url).pathname, response.status, text ? JSON.parse(text) : null]));
  }
  return response;
}

const client = new Supermemory({ baseURL, apiKey, fetch: recording, maxRetries: 0 });

const first = await client.add({ content: "I live in Leeds.", containerTag, documentDate: "2026-01-10" });
await client.add({ content: "I moved to Ghent last week.", containerTag, metadata: { via: "chat" } });
const { results } = await client.search.memories({ q: "Where do I live?", containerTag });
assert.match(results[0].memory, /Ghent/);
assert.ok(results.every((hit) => !hit.memory.includes("Leeds")));

const filters = { AND: [{ key: "via", value: "chat" }] };
assert.equal((await client.documents.list({ containerTags: [containerTag], filters })).memories.length, 1);
assert.match(JSON.stringify((await client.profile({ containerTag })).profile), /Ghent/);

const file = await toFile(Buffer.from("name,team\nAda,payments\n"), "people.csv");
const uploaded = await client.documents.uploadFile({ file, containerTags: containerTag });
assert.equal((await client.documents.get(uploaded.id)).content, "name: Ada; team: payments");
const passages = await client.search.documents({ q: "Which team is Ada in?", containerTags: [containerTag] });
assert.equal(passages.results[0].documentId, uploaded.id);

const batch = await client.documents.batchAdd({ documents: [{ content: "I love ramen." }], containerTag });
await client.documents.update(batch.results[0].id, { content: "I love udon." });
const patched = await client.memories.updateMemory({ containerTag, id: results[0].id, newContent: "I live in Bruges." });
assert.equal((await client.memories.forget({ containerTag, id: patched.id })).forgotten, true);

await client.documents.delete(first.id);
await assert.rejects(client.documents.get(first.id), NotFoundError);
assert.equal((await client.documents.deleteBulk({ containerTags: [containerTag] })).deletedCount, 3);
