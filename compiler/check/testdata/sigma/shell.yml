title: A shell
id: 11111111-0000-4000-8000-000000000001
author: Tests
level: high
logsource: {product: linux}
detection:
  selection:
    Image|endswith: /sh
  condition: selection
