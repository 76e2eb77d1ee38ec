"""Running the rules: Python replays every witness, and WebAssembly explores and searches."""
