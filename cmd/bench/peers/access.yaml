service:
  flush: 0.2
  grace: 1
  log_level: warn
  http_server: off
  json.escape_unicode: off
parsers:
  - name: combined
    format: regex
    regex: '^(?<client>[^ ]+) [^ ]+ (?<user>[^ ]+) \[(?<time>[^\]]+)\] "(?<method>[A-Z]+) (?<path>[^ ]+) (?<protocol>[^"]+)" (?<status>\d+) (?<bytes>\d+) "(?<referrer>[^"]*)" "(?<agent>[^"]*)"$'
    time_key: time
    time_format: '%d/%b/%Y:%H:%M:%S %z'
    time_keep: true
    types: 'status:integer bytes:integer'
pipeline:
  inputs:
    - name: tail
      tag: log
      path: ${IN}
      read_from_head: true
      buffer_chunk_size: 256K
      buffer_max_size: 256K
      static_batch_size: 16M
      file_cache_advise: false
      parser: combined
  outputs:
    - name: file
      match: log
      path: ${OUT}
      file: out.ndjson
      format: plain
      workers: 1
