service:
  flush: 0.2
  grace: 1
  log_level: warn
  http_server: off
  json.escape_unicode: off
parsers:
  - name: json
    format: json
pipeline:
  inputs:
    - name: tail
      tag: eve
      path: ${IN}
      read_from_head: true
      buffer_chunk_size: 256K
      buffer_max_size: 256K
      static_batch_size: 16M
      file_cache_advise: false
      parser: json
  outputs:
    - name: es
      match: eve
      host: 127.0.0.1
      port: ${PEER_PORT}
      index: logs
      suppress_type_name: on
      buffer_size: false
      workers: 1
