// `npm run describe` writes types/schemas.yaml and types/asyncapi.yaml from the declarations beside them.
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { Document, isScalar, visit } from "yaml";
import { asyncAPI } from "./asyncapi.js";
import { Schemas } from "./schemas.js";

/** @param {string} name */
const inTypes = (name) => fileURLToPath(new URL(`../../types/${name}`, import.meta.url));

/** Returns the text that each generated file should have, by its path. */
export function describe() {
  const schemas = new Schemas([inTypes("parlor.d.ts"), inTypes("backend.d.ts")]);
  const events = asyncAPI(schemas);
  const overHTTP = fs.readFileSync(inTypes("openapi.yaml"), "utf8").match(/(?<=schemas\.yaml#\/\$defs\/)\w+/g) ?? [];
  const ofGames = [...schemas.types.keys()].filter((name) => /.(Options|Move|View)$/.test(name));
  for (const name of [...overHTTP, ...ofGames]) schemas.of(schemas.type(name));
  return {
    [inTypes("asyncapi.yaml")]: toYAML(events),
    [inTypes("schemas.yaml")]: toYAML({ $defs: schemas.named }),
  };
}

/** @param {object} value */
function toYAML(value) {
  const document = new Document(value, { aliasDuplicateObjects: false });
  document.commentBefore = " Written by `npm run describe`, from the .d.ts files in this folder.";
  // Whatever holds only plain values goes on one line.
  visit(document, {
    Seq: (_, list) => void (list.flow = list.items.every(isScalar)),
    Map: (_, map) => void (map.flow = map.items.every((pair) => isScalar(pair.value))),
  });
  return document.toString({ lineWidth: 0 });
}

if (fs.realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  for (const [file, text] of Object.entries(describe())) fs.writeFileSync(file, text);
}
