"""The rulebook's own text, the links into it, and the rules file that a transcription starts from."""
