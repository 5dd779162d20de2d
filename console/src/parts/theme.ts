import { createContext } from "preact";
import { useEffect, useState } from "preact/hooks";

export type Theme = "light" | "dark";

const KEY = "wattshed-theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

export const ThemeContext = createContext<Theme>("light");

/** Sets the page's colours at once, so that charts drawn next can read them. */
function applyTheme(): Theme {
  const chosen = localStorage.getItem(KEY);
  const theme = (chosen ? chosen === "dark" : prefersDark.matches) ? "dark" : "light";
  document.documentElement.dataset.theme = theme;
  return theme;
}

/** The system's theme, until the user picks the other. */
export function useThemeChoice(): [Theme, () => void] {
  const [theme, setTheme] = useState(applyTheme);
  useEffect(() => prefersDark.addEventListener("change", () => setTheme(applyTheme())), []);
  const toggle = () => {
    localStorage.setItem(KEY, theme === "dark" ? "light" : "dark");
    setTheme(applyTheme());
  };
  return [theme, toggle];
}

// Told apart with most kinds of colour blindness, and seen on both backgrounds.
const PALETTE = ["#2f8fdd", "#e69f00", "#12a47c", "#cc79a7", "#d9622b", "#8d7be0", "#7a9a1f", "#56c4d6"];

export const colourAt = (index: number): string => PALETTE[index] ?? `hsl(${(index * 137) % 360} 45% 55%)`;

/** For what a series is compared with. */
export const NEUTRAL = "#8a939b";
