input:
  fields:
    tags: {items: string
prompt: |
  Sort the tags.
cache: soon
