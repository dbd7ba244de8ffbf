// Calls tools with the official TypeScript client: node client.mjs URL TOKEN '[[name, arguments], …]'
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [url, token, calls] = process.argv.slice(2);
const client = new Client({ name: "typescript-test", version: "1" });
const requestInit = { headers: { Authorization: `Bearer ${token}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
// Only after this does it hold results against the output schemas.
await client.listTools();

const results = [];
for (const [name, given] of JSON.parse(calls)) {
  results.push(await client.callTool({ name, arguments: given }).catch((error) => ({ threw: error.message })));
}
console.log(JSON.stringify(results));
await client.close();
