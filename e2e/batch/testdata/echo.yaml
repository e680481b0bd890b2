prompt: Repeat <${input}>.
input:
  fields: {code: string, amount: number, due: date, paid: boolean, note: string}
output:
  fields: {code: string, amount: number, due: date, paid: boolean, note: string}
