// Controls that more than one screen has.

/** @import { Level } from "../../types/parlor" */
import { field, h } from "./dom.js";
import { savedName, saveName } from "./memory.js";
import { capitalize } from "./words.js";

export function nameField() {
  const input = h("input", { value: savedName(), maxlength: 32, placeholder: "Optional", autocomplete: "nickname" });
  input.addEventListener("input", () => saveName(input.value));
  return field("Your name", input);
}

export function levelPicker() {
  const options = ["easy", "medium", "hard"].map((level) =>
    h("option", { value: level, selected: level === "medium" }, capitalize(level)),
  );
  const select = h("select", {}, options);
  return { element: field("Bot level", select), read: () => /** @type {Level} */ (select.value) };
}
