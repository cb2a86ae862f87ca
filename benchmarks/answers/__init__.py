"""Questions with known answers, asked through the real loop. See docs/answers.md."""
