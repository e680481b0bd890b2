description: Patterns that a grammar cannot take as they are, and optional fields.
prompt: Find the codes in this text. ${input}
output:
  fields:
    unanchored: {type: string, pattern: '[a-m]', maxLength: 12}
    digits?: {type: string, pattern: '^\d{2}$'}
    urgent?: boolean
