// api.ts is generated from the running server's /openapi.json.
import createClient from "openapi-fetch";
import type { paths } from "./api.js";

declare const process: { env: Record<string, string> };

const client = createClient<paths>({
  baseUrl: process.env.INTENTD_URL,
  headers: { Authorization: `Bearer ${process.env.INTENTD_TOKEN}` },
});

const passed = await client.POST("/v1/intents/sales/order/run", { body: { input: { email: "Two of A-7" } } });
const quantity: number | undefined = passed.data?.value?.quantity;
const nested: string | undefined = passed.data?.value?.parts?.[0].parts?.[0].name;
console.log(passed.response.status, passed.data?.outcome, quantity, nested);

// @ts-expect-error: the generated types know that email is text
const refused = await client.POST("/v1/intents/sales/order/run", { body: { input: { email: 7 } } });
console.log(refused.response.status, refused.error && "issues" in refused.error && refused.error.issues[0].path);
