import { type CSSVariablesResolver, createTheme, type MantineColorsTuple } from "@mantine/core"

const shades = (list: string) => list.split(" ") as unknown as MantineColorsTuple

const serif = '"Newsreader Variable", Georgia, serif'

/** Paper and ink with one pine accent. Shade 7 of each colour carries white text, and shade 4 reads on the dark. */
export const theme = createTheme({
  colors: {
    pine: shades("#edf6f2 #d9ece4 #b3dac9 #8fcdb3 #6cc0a0 #3f9f7e #237d62 #17634f #125040 #0d3d31"),
    green: shades("#edf7ef #d9eedd #b4ddbd #92d0a0 #73c586 #47a45f #2c8445 #1f6c36 #19582c #124322"),
    yellow: shades("#fdf6e5 #faebc6 #f5d98f #efc863 #e6b544 #cc951c #a87510 #845a08 #6c4906 #543804"),
    red: shades("#fcf0ed #f9ded8 #f3bdb2 #f2a596 #ee8f7d #db604a #c2432d #a83320 #8b2919 #6d2013"),
    blue: shades("#eef4fb #dce8f6 #b9d1ed #9fc0e8 #86b1e3 #5589c8 #3a6fae #2c5a92 #234877 #1b375b"),
    gray: shades("#f8f6f1 #f1eee7 #e7e3da #dfdad0 #d3cec2 #9d978a #67625a #514d46 #37342f #22201d"),
    dark: shades("#e9e7e1 #c8c6bf #a6a59e #84857f #414642 #2e322f #242826 #1a1d1b #141715 #0f1110"),
  },
  primaryColor: "pine",
  primaryShade: 7,
  black: "#22201d",
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  fontFamilyMonospace: 'ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace',
  headings: {
    fontFamily: serif,
    fontWeight: "500",
    sizes: {
      h1: { fontSize: "2.125rem", lineHeight: "1.15" },
      h2: { fontSize: "1.375rem", lineHeight: "1.25" },
      h3: { fontSize: "1.125rem", lineHeight: "1.3" },
    },
  },
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  components: {
    ActionIcon: { defaultProps: { variant: "subtle", color: "gray" } },
    Badge: { defaultProps: { variant: "light" }, styles: { root: { textTransform: "none", fontWeight: 550 } } },
    Button: { styles: { root: { fontWeight: 550 } } },
    CloseButton: { defaultProps: { "aria-label": "Close" } },
    Drawer: { defaultProps: { position: "right", padding: "lg", overlayProps: { backgroundOpacity: 0.35 } } },
    InputWrapper: {
      defaultProps: { withAsterisk: false, inputWrapperOrder: ["label", "input", "description", "error"] },
    },
    Modal: { defaultProps: { centered: true, padding: "lg", radius: "lg", overlayProps: { backgroundOpacity: 0.35 } } },
    Menu: { defaultProps: { position: "bottom-end", shadow: "md", withInitialFocusPlaceholder: false } },
    Paper: { defaultProps: { radius: "lg" } },
    Table: { defaultProps: { verticalSpacing: "sm", horizontalSpacing: "md" } },
    Tooltip: { defaultProps: { openDelay: 400, fz: "xs" } },
  },
})

const tinted = (light: boolean) =>
  Object.fromEntries(
    ["pine", "green", "yellow", "red", "blue"].flatMap((name) => {
      const shade = (index: number) => `var(--mantine-color-${name}-${index})`
      const wash = (percent: number) => `color-mix(in srgb, ${shade(5)} ${percent}%, var(--mantine-color-body))`
      return [
        [`--mantine-color-${name}-light`, wash(light ? 13 : 17)],
        [`--mantine-color-${name}-light-hover`, wash(light ? 20 : 25)],
        [`--mantine-color-${name}-light-color`, shade(light ? 8 : 3)],
      ]
    }),
  )

/** Mantine's own secondary text is too faint to pass WCAG AA. `--pawl-*` are for the console's style sheets. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: { "--pawl-serif": serif },
  light: {
    ...tinted(true),
    "--mantine-color-body": "#fffefc",
    "--mantine-color-dimmed": "var(--mantine-color-gray-6)",
    "--mantine-color-placeholder": "#7a756b",
    "--mantine-color-error": "var(--mantine-color-red-7)",
    "--mantine-color-anchor": "var(--mantine-color-pine-7)",
    "--pawl-canvas": "var(--mantine-color-gray-0)",
    "--pawl-hover": "var(--mantine-color-gray-1)",
    "--pawl-line": "var(--mantine-color-gray-2)",
  },
  dark: {
    ...tinted(false),
    "--mantine-color-dimmed": "var(--mantine-color-dark-2)",
    "--mantine-color-placeholder": "#92938c",
    "--mantine-color-error": "var(--mantine-color-red-4)",
    "--pawl-canvas": "var(--mantine-color-dark-8)",
    "--pawl-hover": "var(--mantine-color-dark-6)",
    "--pawl-line": "var(--mantine-color-dark-5)",
  },
})
