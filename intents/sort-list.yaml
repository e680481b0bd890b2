# yaml-language-server: $schema=../spec/intent.schema.json
description: Put a list in an order that takes judgement, losing and adding nothing.

input:
  fields:
    # The rules tell items apart by their text, so a list with twins is refused.
    items: {items: string, minItems: 1, uniqueItems: true}
    order: {type: string, description: 'Such as "most urgent first".'}

prompt: |
  Sort these items in this order: ${input.order}
  Give every item exactly once, spelt exactly as it is here.

  ${input.items}

output:
  fields:
    sorted: {items: string}

let:
  missing: input.items.without(output.sorted)
  extra: output.sorted.without(input.items)
  repeated: output.sorted.duplicates()

# Together: every item exactly once. No rule can tell whether the order is right.
rules:
  - name: none-missing
    rule: missing.size() == 0
    message: You left out ${missing}. Put each in its place.

  - name: none-extra
    rule: extra.size() == 0
    message: The list does not have ${extra}. Use only its items, spelt exactly as given.

  - name: none-repeated
    rule: repeated.size() == 0
    message: You gave ${repeated} more than once. Give each item once.

# A forgotten item puts the whole order in doubt, so a repair sorts afresh and is never an edit.
repair: whole

# The replies are scripted.
tests:
  - name: missing, extra and repeated items are named and repaired
    input: {items: [horse, ant, whale, cat], order: smallest first}
    replies:
      - answer: {sorted: [ant, cat, cat, pony]}
      - answer: {sorted: [ant, cat, horse, whale]}
    expect:
      failed: [none-missing, none-extra, none-repeated]
      output: {sorted: [ant, cat, horse, whale]}
      that:
        - result.issues.exists(i, i.check == "none-missing" && i.message.mentions("horse") && i.message.mentions("whale"))
        - result.issues.exists(i, i.check == "none-extra" && i.message.mentions("pony"))
        - result.issues.exists(i, i.check == "none-repeated" && i.message.mentions("cat"))
