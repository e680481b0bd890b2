// Usage: node agent.mjs (sdk | client) FILE (URL | COMMAND ARG...)
// Lists the tools, calls one, edits FILE and waits to hear of it.
import { readFileSync, renameSync, writeFileSync } from "node:fs";

const [library, file, target, ...args] = process.argv.slice(2);
const modules = {
  sdk: ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js"],
  client: ["client", "client/stdio"],
}[library];
const { Client, StdioClientTransport, StreamableHTTPClientTransport } = Object.assign(
  {},
  ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))),
);

let onChanged;
const changed = new Promise((resolve) => (onChanged = (error, tools) => resolve(error ?? tools[0].description)));
const client = new Client(
  { name: "test", version: "0" },
  { listChanged: { tools: { onChanged } }, versionNegotiation: { mode: "auto" } },
);
client.onerror = (error) => console.log("error:", error.message);
await client.connect(
  target.startsWith("http")
    ? new StreamableHTTPClientTransport(new URL(target), {
        requestInit: { headers: { Authorization: `Bearer ${process.env.INTENTD_TOKEN}` } },
      })
    : new StdioClientTransport({ command: target, args, env: process.env }),
);

const { tools } = await client.listTools();
console.log(tools.map((tool) => `${tool.name}: ${tool.description}`).join("\n"));
for (const email of ["Two of A-7", "Nothing today"]) {
  const result = await client.callTool({ name: "sales_order", arguments: { email } });
  console.log(result.isError ? `tool error: ${result.content[0].text}` : result.structuredContent.quantity);
}

writeFileSync(`${file}.tmp`, readFileSync(file, "utf8").replace("an order", "a sale"));
renameSync(`${file}.tmp`, file);
console.log(await changed);
client.onerror = undefined;
await client.close();
