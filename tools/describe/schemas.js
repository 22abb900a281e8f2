// Turns the declarations in types/ into JSON Schema. It asks TypeScript what each type
// comes to, because ready-made generators read the syntax and fail on mapped types.
import fs from "node:fs";
import ts from "typescript";

/** @typedef {Record<string, any>} Schema */

const { TypeFlags, SymbolFlags } = ts;

/** A server may have any game, where the declarations list only the built-in ones. */
const anyGames = "export type Games = Record<string, { options: Record<string, unknown>; move: unknown; view: unknown }>;";

/**
 * Reads declarations, and adds `Exported`, with a member for each exported type. There a generic one has its defaults.
 * @param {string} file
 */
function read(file) {
  const text = fs.readFileSync(file, "utf8").replace(/^export interface Games \{.*?^\}/ms, anyGames);
  const names = text.match(/(?<=^export (?:type|interface) )\w+/gm);
  return names ? `${text}\nexport interface Exported { ${names.map((name) => `${name}: ${name}`).join("; ")} }` : text;
}

/** The schemas of what some files export. One that is referred to joins `named`. */
export class Schemas {
  /** @type {Record<string, Schema>} */
  named = {};
  /** @type {Map<string, ts.Type>} */
  types = new Map();
  /** @type {Map<ts.Type, ts.Symbol>} */
  #symbols = new Map();
  #checker;

  /** @param {string[]} files */
  constructor(files) {
    const options = { strict: true, exactOptionalPropertyTypes: true, lib: ["lib.es5.d.ts"], types: [] };
    const getSourceFile = (/** @type {string} */ file) => ts.createSourceFile(file, read(file), ts.ScriptTarget.Latest);
    const program = ts.createProgram(files, options, { ...ts.createCompilerHost(options), getSourceFile });
    this.#checker = program.getTypeChecker();
    for (const file of files) {
      const module = /** @type {ts.Symbol} */ (this.#checker.getSymbolAtLocation(/** @type {ts.Node} */ (program.getSourceFile(file))));
      const exported = (/** @type {string} */ name) => /** @type {ts.Symbol} */ (this.#checker.tryGetMemberInModuleExports(name, module));
      for (const { name, type } of this.members(this.#checker.getDeclaredTypeOfSymbol(exported("Exported")))) {
        this.types.set(name, type);
        if (!(type.flags & TypeFlags.String)) this.#symbols.set(type, exported(name));
      }
    }
  }

  /** @param {string} name */
  type(name) {
    const type = this.types.get(name);
    if (!type) throw new Error(`types/ exports no ${name}`);
    return type;
  }

  /** @param {ts.Type} type */
  members(type) {
    return type.getProperties().map((symbol) => ({
      name: symbol.name,
      type: this.#checker.getTypeOfSymbol(symbol),
      optional: Boolean(symbol.flags & SymbolFlags.Optional),
      comment: this.#comment(symbol),
    }));
  }

  /** @param {ts.Type} type of a function */
  parameters(type) {
    return type.getCallSignatures()[0].parameters.map((symbol) => this.#checker.getTypeOfSymbol(symbol));
  }

  /**
   * @param {ts.Type} type
   * @returns {Schema}
   */
  of(type) {
    const symbol = this.#symbols.get(type);
    if (!symbol) return this.spelledOut(type);
    if (!(symbol.name in this.named)) {
      this.named[symbol.name] = {}; // for a type that contains itself
      this.named[symbol.name] = { description: this.#comment(symbol), ...this.spelledOut(type) };
    }
    return { $ref: `#/$defs/${symbol.name}` };
  }

  /**
   * @param {ts.Type} type
   * @returns {Schema}
   */
  spelledOut(type) {
    if (type.flags & TypeFlags.Unknown) return {};
    if (type.flags & (TypeFlags.String | TypeFlags.Number | TypeFlags.Boolean | TypeFlags.Null | TypeFlags.BooleanLiteral)) {
      const name = this.#checker.typeToString(type);
      return type.flags & TypeFlags.BooleanLiteral ? { const: name === "true" } : { type: name };
    }
    if (type.isLiteral()) return { const: type.value };
    if (type.isUnion()) return this.#union(type.types.filter((part) => !(part.flags & TypeFlags.Undefined)));
    if (type.isIntersection() && type.types[0].flags & TypeFlags.String) return { type: "string" };
    if (this.#checker.isArrayType(type)) return { type: "array", items: this.of(/** @type {ts.Type} */ (type.getNumberIndexType())) };
    if (type.flags & (TypeFlags.Object | TypeFlags.Intersection)) return this.#object(type);
    throw new Error(`${this.#checker.typeToString(type)} has no JSON Schema`);
  }

  /** @param {ts.Type[]} types */
  #union(types) {
    const parts = types.map((type) => this.of(type));
    const values = parts.filter((part) => "const" in part).map((part) => part.const);
    const others = parts.filter((part) => !("const" in part));
    const anyString = others.find((part) => part.type === "string");
    if (values.includes(true) && values.includes(false)) others.push({ type: "boolean" });
    else if (values.length > 0 && anyString) anyString.examples = values;
    else if (values.length > 0) others.push({ enum: values });

    if (others.length === 1) return others[0];
    const plain = others.every((part) => Object.keys(part).join() === "type");
    return plain ? { type: others.map((part) => part.type) } : { anyOf: others };
  }

  /** @param {ts.Type} type */
  #object(type) {
    const members = this.members(type);
    const required = members.filter((member) => !member.optional).map((member) => member.name);
    const properties = members.map(({ name, type, comment }) => [name, { description: comment, ...this.of(type) }]);
    const rest = type.getStringIndexType();
    return {
      type: "object",
      properties: properties.length > 0 || !rest ? Object.fromEntries(properties) : undefined,
      required: required.length > 0 ? required : undefined,
      additionalProperties: rest && this.of(rest),
    };
  }

  /** @param {ts.Symbol} symbol */
  #comment(symbol) {
    return ts.displayPartsToString(symbol.getDocumentationComment(this.#checker)) || undefined;
  }
}
