# The _ in this file's name says that it is not an intent. Any intent whose answer
# is text can include it, and an edit here reaches them all.
description: How we write to customers.

system: |
  Write plain, warm English in short sentences, in at most 120 words.
  Use no stock phrases, no Markdown and no placeholders.

let:
  # Whole words in any letter case, so list each form: "guarantee" does not find "guaranteed".
  banned: [guarantee, guaranteed, calm down, as an AI, valued customer, any inconvenience]
  words: regex.extractAll(output, r"\S+").size()

rules:
  - name: no-banned-phrases
    each: banned
    rule: '!output.mentions(item)'
    message: Do not write "${item}". Say it plainly, or leave it out.

  # Finds leftovers such as [Your name] and {{order}}.
  - name: no-placeholders
    rule: '!output.matches(r"\[[^\]]+\]|\{[^}]+\}")'
    message: Remove the text in brackets. The reply is sent just as you write it.

  - name: short
    rule: words <= 120
    message: The reply has ${words} words. Use at most 120.
