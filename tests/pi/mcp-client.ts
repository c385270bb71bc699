// The official MCP client. Arguments: the program, then the calls as JSON. It prints all that it was told.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command = "", calls = "[]"] = process.argv.slice(2);
const client = new Client({ name: "sdk-client", version: "1" });
await client.connect(new StdioClientTransport({ command, args: ["mcp"], env: process.env as Record<string, string> }));
const { tools } = await client.listTools();
const results = [];
for (const call of JSON.parse(calls)) results.push(await client.callTool(call));
console.log(JSON.stringify({ instructions: client.getInstructions(), tools, results }));
await client.close();
