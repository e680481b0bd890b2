system: You work on the order desk.
rules:
  - name: sane-quantity
    rule: output.quantity < 10000
    message: That quantity is too large.
