title: Failed logon from outside
id: 5b0c1f52-7a3e-4c1d-9e46-0d8f3a6b2c02
description: One says little. The spec counts them for each address.
author: pipec examples
level: low
tags: [attack.credential-access, attack.t1110]
logsource: {product: windows, service: security}
detection:
  selection:
    EventID: 4625
    LogonType: [3, 10]
  filter_inside:
    IpAddress|cidr: 10.0.0.0/8
  condition: selection and not filter_inside
