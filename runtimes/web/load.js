// Finds Phaser, and shows on the page whatever goes wrong. Each export writes this file again.

const PHASER_SOURCES = [
  { src: "phaser.min.js" },
  { src: "node_modules/phaser/dist/phaser.min.js" },
  {
    src: "https://cdn.jsdelivr.net/npm/phaser@4.3.0/dist/phaser.min.js",
    integrity: "sha384-gI+5v8ml7ZEO9IHeiJEstL8zHjzughQ8tQ9YxRRngQRWMWjzVsGLfyHibCdufsvy",
    crossOrigin: "anonymous",
  },
];

/** @param {() => void} start */
async function withPhaser(start) {
  for (const source of PHASER_SOURCES) {
    await new Promise((done) => {
      const script = document.createElement("script");
      document.head.append(Object.assign(script, source, { onload: done, onerror: done }));
    });
    if (!("Phaser" in window)) continue;
    try {
      return start();
    } catch (error) {
      showProblem(String(error));
      throw error;
    }
  }
  showProblem(
    "This game needs Phaser, and could not download it.\n\n" +
      "Go online and reload the page. Or, to play offline, put phaser.min.js from Phaser 4.3.0 " +
      "beside index.html, or run “npm install” in that folder.",
  );
}

/** @param {string} text */
function showProblem(text) {
  const panel = document.getElementById("problem");
  if (panel) panel.textContent ||= text;
}

// A page that was opened from a disk is not told what its error is.
addEventListener("error", ({ error }) => {
  showProblem(`${error ?? "The game stopped with an error. The browser's console has it."}`);
});
