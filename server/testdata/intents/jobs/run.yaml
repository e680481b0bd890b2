prompt: Summarize this.
