import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import globals from "globals";
import ts from "typescript-eslint";

export default [
  { ignores: [".cache/", "**/dist/", "data/", "plugins/"] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: {
      "array-callback-return": "error",
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-self-compare": "error",
      "no-throw-literal": "error",
      "no-unused-expressions": "error",
      "no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
      "no-useless-assignment": "error",
      "no-var": "error",
      "object-shorthand": "error",
      "prefer-const": ["error", { destructuring: "all" }],
    },
  },
  {
    files: ["*.js", "test/**", "tools/**", "bench/**", "examples/site/**", "**/*.mjs"],
    languageOptions: { globals: globals.node },
  },
  // Tests hand functions to the browser. A game's rules get the console alone.
  { files: ["**/game.js"], languageOptions: { globals: { console: "readonly" } } },
  {
    files: ["web/**", "test/**", "**/ui.js", "internal/door/admin/**", "internal/cli/workbench/**", "examples/client/**"],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["web/**", "**/ui.js", "**/*.{ts,tsx}", "internal/door/admin/**", "internal/cli/workbench/**"],
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "What players write must stay text: build elements instead.",
        })),
      ],
    },
  },
  {
    files: ["test/*.js", "test/support/*.js"],
    ignores: ["test/support/cleanup.js"],
    rules: {
      "no-restricted-properties": ["error", { object: "t", property: "after", message: "Use cleanup(t, undo), which runs newest first." }],
    },
  },
  // The compiler checks TypeScript's names, and ESLint's own rule takes a type's parameters for unused variables.
  {
    files: ["**/*.{ts,tsx}"],
    languageOptions: { parser: ts.parser },
    plugins: { ts: ts.plugin, "react-hooks": reactHooks },
    rules: {
      ...reactHooks.configs.recommended.rules,
      "no-undef": "off",
      "no-unused-vars": "off",
      "ts/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
];
