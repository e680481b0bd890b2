# Any intent whose answer is text can include this file. For a field of a JSON
# answer, copy the rule and name the field: output.summary.personalData().
description: Keep email addresses, phone numbers, IBANs and card numbers out of an answer.

system: Do not write any email address, phone number, bank account or card number, even one that you were given.

rules:
  - name: no-personal-data
    rule: output.personalData().size() == 0
    # The message names the kinds and not the text, so that a finding can be shown or logged.
    message: The answer has personal data (${output.personalData().map(found, found.kind).distinct().join(", ")}). Leave it out.
