#!/usr/bin/env node
// `binius verify`, for a key. Statuses 0 and 1 are verdicts, so no fault may give them.

import { parseArgs } from "node:util";

const USAGE = `Usage: binius-verify KEY STATEMENT PROOF [NAME=VALUE]...

Checks a proof or an aggregate, and prints the claim that it shows.
Exits with 0 if it is valid, 1 if it is not, and 2 if anything else went wrong.

  NAME=VALUE       A value that each statement must have.
  --expect FILE    A JSON object of such values.
  --context TEXT   Text that binds the proof to one use; both sides give it.
  --security BITS  The fewest bits of soundness to accept. The default is 100.
  --json           Print JSON.`;

const OPTIONS = {
  expect: { type: "string", multiple: true, default: [] },
  context: { type: "string", default: "" },
  security: { type: "string", default: "100" },
  json: { type: "boolean" },
  help: { type: "boolean" },
};

process.exitCode = 2;
process.stdout.on("error", (error) => process.exit(error.code === "EPIPE" ? 141 : 2));
try {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (values.help) {
    console.log(USAGE);
    process.exitCode = 0;
  } else if (positionals.length < 3) console.error(USAGE);
  else {
    // A failed import at the top of this file would exit with 1.
    const { run } = await import("./front/command.js");
    process.exitCode = await run(positionals, values);
  }
} catch (error) {
  const advice = error.code === "ERR_MODULE_NOT_FOUND" ? "; run `npm install` beside cli.js" : "";
  console.error(`error: ${error.message}${advice}`);
}
