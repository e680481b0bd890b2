# yaml-language-server: $schema=../spec/intent.schema.json
description: Reads an expense from a receipt, and books it with your own categories, vendors and exchange rates.

input:
  fields:
    receipt: string

# The rows are made up. Save your own over them, and they hold at once.
tables:
  categories:
    file: _categories.csv
    fields: {limit_eur: number}
    model_may_see: [name, covers]
  vendors:
    file: _vendors.csv
    fields: {blocked: boolean}
  rates:
    file: _rates.csv
    fields: {day: date, rate: {type: number, exclusiveMinimum: 0}}

system: |
  Read the receipt, and copy the vendor's name as it is printed. The categories are:
  ${tables.categories.map(c, c.name + ": " + c.covers).join("\n")}
prompt: ${input.receipt}

let:
  category: tables.categories.find("name", output.category)
  vendor: tables.vendors.find("name", output.vendor)
  rate: 'output.currency == "EUR" ? 1 : tables.rates.find({"currency": output.currency, "day": output.day}).rate'

output:
  fields:
    vendor: string
    day: date
    total: {type: number, exclusiveMinimum: 0}
    currency: {type: string, pattern: '^[A-Z]{3}$', description: 'The ISO 4217 code, such as EUR.'}
    category: {enum: '${tables.categories.map(c, c.name)}'}
    # The model is not asked for these.
    account?: {from: category.account}
    vendor_id?: {from: vendor.id}
    total_eur?: {from: 'round(output.total * rate, 2)'}

rules:
  - name: vendor-shown
    rule: input.receipt.mentions(output.vendor)
    message: The receipt does not show ${output.vendor}. Copy the name as it is printed.
  - name: total-shown
    rule: input.receipt.mentionsAmount(output.total)
    message: The receipt does not show ${output.total}.
  - name: day-shown
    rule: input.receipt.mentions(output.day)
    message: The receipt does not show the day ${output.day}.

  - name: known-vendor
    rule: has(vendor)
    message: This vendor is new. The nearest are ${tables.vendors.closest("name", output.vendor, 2).map(v, v.name).join(" and ")}.
    on_fail: review
  - name: not-blocked
    when: has(vendor)
    rule: '!vendor.blocked'
    message: ${vendor.name} is blocked.
    on_fail: stop
  - name: known-rate
    rule: has(output.total_eur)
    message: There is no rate for ${output.currency} on ${output.day}.
    on_fail: review
  - name: within-limit
    when: has(output.total_eur) && has(category)
    rule: output.total_eur <= category.limit_eur
    message: ${output.total_eur} EUR is above the limit of ${category.limit_eur} for ${output.category}.
    on_fail: review

# Each test brings its own rows, so that no change to yours can break it.
tests:
  - name: a misread total and day are repaired, and dollars become euros
    input: {receipt: 'CAFÉ MÜLLER, 5 January 2026, lunch for two, total USD 48.50'}
    tables: &rows
      categories: [{name: meals, covers: restaurants, account: 6640, limit_eur: 120}]
      vendors: [{id: V-1, name: Café Müller, blocked: no}, {id: V-2, name: Lucky Star Casino, blocked: yes}]
      rates: [{currency: USD, day: 2026-01-05, rate: 0.92}]
    replies:
      - answer: {vendor: CAFÉ MÜLLER, day: 2026-05-01, total: 485, currency: USD, category: meals}
      - answer: {vendor: CAFÉ MÜLLER, day: 2026-01-05, total: 48.5, currency: USD, category: meals}
    expect:
      failed: [total-shown, day-shown, known-rate]
      output: {vendor_id: V-1, account: '6640', total_eur: 44.62}

  - name: a known vendor that the receipt does not show is sent back, and a new one is held
    input: {receipt: 'Cafe Miller, 5 January 2026, total EUR 12.00'}
    tables: *rows
    replies:
      - answer: {vendor: Café Müller, day: 2026-01-05, total: 12, currency: EUR, category: meals}
      - answer: {vendor: Cafe Miller, day: 2026-01-05, total: 12, currency: EUR, category: meals}
    expect:
      outcome: review
      failed: [vendor-shown, known-vendor]
      that: result.failure_summary.contains("The nearest are Café Müller")

  - name: a day with no rate is held
    input: {receipt: 'Café Müller, 9 January 2026, total USD 20.00'}
    tables: *rows
    replies:
      - answer: {vendor: Café Müller, day: 2026-01-09, total: 20, currency: USD, category: meals}
    expect: {outcome: review, failed: [known-rate]}

  - name: a meal above its limit is held
    input: {receipt: 'Café Müller, 5 January 2026, total EUR 310.00'}
    tables: *rows
    replies:
      - answer: {vendor: Café Müller, day: 2026-01-05, total: 310, currency: EUR, category: meals}
    expect: {outcome: review, failed: [within-limit]}

  - name: a blocked vendor is refused
    input: {receipt: 'Lucky Star Casino, 5 January 2026, total EUR 40.00'}
    tables: *rows
    replies:
      - answer: {vendor: Lucky Star Casino, day: 2026-01-05, total: 40, currency: EUR, category: meals}
    expect: {outcome: failed, failed: [not-blocked]}
