# yaml-language-server: $schema=../spec/intent.schema.json
description: Split a list into the items that meet a condition and those that do not.

input:
  fields:
    # The rules tell items apart by their text, so a list with twins is refused.
    items: {items: string, minItems: 1, uniqueItems: true}
    keep_if: {type: string, description: 'Such as "it is a complaint".'}

prompt: |
  Keep an item if: ${input.keep_if}
  Put every item in either kept or dropped, spelt exactly as it is here.

  ${input.items}

# With the kept items alone, one that the model overlooked would look like one that it rejected.
output:
  fields:
    kept: {items: string}
    dropped: {items: string}

let:
  placed: output.kept + output.dropped
  missing: input.items.without(placed)
  extra: placed.without(input.items)
  repeated: placed.duplicates()

# Together: every item exactly once. No rule can tell whether each choice is right.
rules:
  - name: none-missing
    rule: missing.size() == 0
    message: You left out ${missing}. Put each in kept or in dropped.

  - name: none-extra
    rule: extra.size() == 0
    message: The list does not have ${extra}. Use only its items, spelt exactly as given.

  - name: none-repeated
    rule: repeated.size() == 0
    message: You gave ${repeated} more than once. Give each item once, in kept or in dropped.

# The replies are scripted.
tests:
  - name: missing, extra and repeated items are named and repaired
    input: {items: [apple, leek, plum], keep_if: it is a fruit}
    replies:
      - answer: {kept: [apple, pear], dropped: [leek, apple]}
      - answer: {kept: [apple, plum], dropped: [leek]}
    expect:
      failed: [none-missing, none-extra, none-repeated]
      that:
        - output.kept.isPermutationOf(["apple", "plum"])
        - result.issues.exists(i, i.check == "none-missing" && i.message.mentions("plum"))
        - result.issues.exists(i, i.check == "none-extra" && i.message.mentions("pear"))
        - result.issues.exists(i, i.check == "none-repeated" && i.message.mentions("apple"))

  - name: keeping nothing is an answer
    input: {items: [leek], keep_if: it is a fruit}
    replies:
      - answer: {kept: [], dropped: [leek]}
    expect:
      output: {kept: []}
