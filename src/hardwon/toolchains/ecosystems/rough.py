"""The commands of the ecosystems that have no module yet."""

from hardwon.toolchains.rules import Tool

TOOLS = [
    Tool(
        "javascript",
        test="jest, vitest, mocha, node --test, bun test",
        typecheck="tsc",
        lint="eslint, biome",
        install="npm install, npm i, npm ci, pnpm install, pnpm add, yarn add, bun install",
        tasks="npm, npm run, pnpm, pnpm run, yarn, yarn run, bun, bun run, turbo, turbo run",
        wraps="npx, bunx, pnpm exec",
        interprets="node",
    ),
]
