// Light or dark: as the system is, until the user chooses the other.

import { Observable } from "./observable.js";

const STORAGE_KEY = "tracezoom.theme";
const darkSystem = matchMedia("(prefers-color-scheme: dark)");

function systemTheme() {
  return darkSystem.matches ? "dark" : "light";
}

/**
 * Browsers refuse storage to some pages. A choice then lasts as long as the page.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function startingTheme() {
  return withStorage((storage) => storage.getItem(STORAGE_KEY)) ?? systemTheme();
}

export const theme = new Observable(startingTheme());
theme.watch((name) => (document.documentElement.dataset.theme = name));
darkSystem.addEventListener("change", () => (theme.value = startingTheme()));

export function toggleTheme() {
  theme.value = theme.value === "dark" ? "light" : "dark";
  withStorage((storage) => {
    if (theme.value === systemTheme()) storage.removeItem(STORAGE_KEY);
    else storage.setItem(STORAGE_KEY, theme.value);
  });
}
