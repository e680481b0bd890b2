# yaml-language-server: $schema=../spec/intent.schema.json
description: Divide a list into named groups, with every item in exactly one.

input:
  fields:
    # The rules tell items apart by their text, so a list with twins is refused.
    items: {items: string, minItems: 1, uniqueItems: true}
    by: {type: string, description: 'Such as "the part of the product that it is about".'}

prompt: |
  Group these items by: ${input.by}
  Give each group a short name. Put every item in exactly one group, spelt exactly as it is here.
  An item that is like no other gets a group of its own.

  ${input.items}

output:
  fields:
    groups:
      items:
        fields:
          name: {type: string, minLength: 1}
          items: {items: string, minItems: 1}

let:
  names: output.groups.map(group, group.name.fold())
  placed: output.groups.map(group, group.items).flatten()
  missing: input.items.without(placed)
  extra: placed.without(input.items)
  repeated: placed.duplicates()

# Together: every item exactly once. No rule can tell whether the groups make sense.
rules:
  - name: none-missing
    rule: missing.size() == 0
    message: You left out ${missing}. Put each in a group.

  - name: none-extra
    rule: extra.size() == 0
    message: The list does not have ${extra}. Use only its items, spelt exactly as given.

  - name: none-repeated
    rule: repeated.size() == 0
    message: You gave ${repeated} more than once. Keep each item in the one group that fits best.

  - name: distinct-names
    rule: names.isUnique()
    message: More than one group is called ${names.duplicates()}. Merge them, or name them apart.

# The replies are scripted.
tests:
  - name: missing, extra and repeated items are named and repaired
    input: {items: [apple, leek, plum], by: kind of food}
    replies:
      - answer:
          groups:
            - {name: Fruit, items: [apple, pear]}
            - {name: fruit, items: [apple, plum]}
      - answer:
          groups:
            - {name: Fruit, items: [apple, plum]}
            - {name: Vegetables, items: [leek]}
    expect:
      failed: [none-missing, none-extra, none-repeated, distinct-names]
      that:
        - output.groups.size() == 2
        - result.issues.exists(i, i.check == "none-missing" && i.message.mentions("leek"))
        - result.issues.exists(i, i.check == "none-extra" && i.message.mentions("pear"))
        - result.issues.exists(i, i.check == "none-repeated" && i.message.mentions("apple"))
