// Drives the vendor's unmodified tools and its OpenCode plugin, for test_vendor_tools.py.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

const [folder, baseUrl, apiKey, containerTag, scene] = process.argv.slice(2);
const load = (path) => import(pathToFileURL(`${folder}/node_modules/${path}`));

const saving = [];
const realFetch = fetch;
globalThis.fetch = (url, request) => {
  assert(String(url).startsWith(baseUrl), `only the server under test may be called, not ${url}`);
  saving.push(realFetch(url, request));
  return saving.at(-1);
};

const prompts = [];
const fake = {
  specificationVersion: "v2",
  supportedUrls: {},
  async doGenerate({ prompt }) {
    prompts.push(JSON.stringify(prompt));
    return { content: [{ type: "text", text: "I live in the cloud." }], finishReason: "stop", usage: {}, warnings: [] };
  },
};

const scenes = {
  async recipe() {
    Object.assign(process.env, { MEMORY_URL: baseUrl, MEMORY_API_KEY: apiKey });
    const { respond } = await import(pathToFileURL(`${folder}/recipe.mjs`));
    for (const [chat, text] of [["first", "I live in Leeds."], ["second", "Where do I live?"]]) {
      assert.equal((await respond(fake, containerTag, chat, text)).text, "I live in the cloud.");
      await Promise.all(saving);
    }
    assert.match(prompts[1], /Leeds/);
  },

  async middleware() {
    const { withSupermemory } = await load("@supermemory/tools/dist/ai-sdk.js");
    const { generateText } = await load("ai/dist/index.mjs");
    const image = { type: "image", image: new Uint8Array([137, 80, 78, 71]), mediaType: "image/png" };
    for (const [customId, text] of [["first", "I live in Leeds."], ["second", "Where do I live?"]]) {
      const model = withSupermemory(fake, { containerTag, customId, apiKey, baseUrl, mode: "full", skipMemoryOnError: false });
      await generateText({ model, messages: [{ role: "user", content: [{ type: "text", text }, image] }] });
      // It saves without waiting, and hides a failure.
      assert((await Promise.all(saving)).every((response) => response.ok));
    }
    assert.match(prompts[1], /Leeds/);
  },

  async files() {
    const { createClaudeMemoryTool } = await load("@supermemory/tools/dist/claude-memory.js");
    for (const scope of [{ containerTags: [containerTag] }, { projectId: containerTag }]) {
      const tool = createClaudeMemoryTool(apiKey, { baseUrl, ...scope });
      const run = async (command, path, more) => {
        const result = await tool.handleCommand({ command, path, ...more });
        assert(result.success, `${command}: ${result.error}`);
        return result.content;
      };
      await run("create", "/memories/me.md", { file_text: "# Me\n\nI live in Leeds.\n" });
      await run("str_replace", "/memories/me.md", { old_str: "Leeds", new_str: "Ghent" });
      await run("insert", "/memories/me.md", { insert_line: 2, insert_text: "I keep bees." });
      await run("rename", "/memories/me.md", { new_path: "/memories/user.md" });
      await run("create", "/memories/old.md", { file_text: "I own a kayak." });
      await run("delete", "/memories/old.md");
      assert.equal(await run("view", "/memories"), "Directory: /memories/\n- user.md");
      assert.equal(await run("view", "/memories/user.md"), "   1\t# Me\n   2\tI keep bees.\n   3\t\n   4\tI live in Ghent.\n   5\t");
    }
  },

  async opencode() {
    Object.assign(process.env, { SUPERMEMORY_API_KEY: apiKey, SUPERMEMORY_API_URL: baseUrl, SUPERMEMORY_REPO_TAG: containerTag });
    const { SupermemoryPlugin } = await load("opencode-supermemory/dist/index.js");
    const { tool } = await SupermemoryPlugin({ directory: process.env.HOME });
    const run = async (command) => {
      const result = JSON.parse(await tool.supermemory.execute(command, {}));
      assert(result.success, result.error);
      return result;
    };
    await run({ mode: "add", content: "I live in Leeds." });
    await run({ mode: "add", content: "I keep bees." });
    const [best] = (await run({ mode: "search", query: "Where do I live?" })).results;
    assert.match(best.content, /Leeds/);
    await run({ mode: "forget", memoryId: best.id });
  },
};

await scenes[scene]();
