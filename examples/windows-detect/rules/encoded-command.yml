title: PowerShell with an encoded command
id: 5b0c1f52-7a3e-4c1d-9e46-0d8f3a6b2c01
description: PowerShell is given its script in base64, and not by the inventory agent.
author: pipec examples
level: high
tags: [attack.execution, attack.t1059.001]
logsource: {product: windows, category: process_creation}
detection:
  selection_shell:
    Image|endswith: ['\powershell.exe', '\pwsh.exe']
  selection_flag:
    CommandLine|windash|contains: [' -enc ', ' -EncodedCommand ']
  filter_inventory:
    ParentImage: 'C:\Program Files\Inventory\agent.exe'
  condition: all of selection_* and not 1 of filter_*
