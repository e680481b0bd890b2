prompt: Greet ${input}.
rules:
  - {name: is-short, rule: size(output) < 5, message: A person should read a long greeting., on_fail: review}
