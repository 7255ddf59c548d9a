service:
  flush: 0.2
  grace: 1
  log_level: warn
  http_server: off
  json.escape_unicode: off
parsers:
  - name: kv
    format: logfmt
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
      parser: kv
  filters:
    - name: lua
      match: log
      call: f
      code: |
        local activities = {deny = 5, close = 2, ["client-rst"] = 3}
        local severities = {alert = 4, warning = 2}
        local protocols = {["6"] = "tcp", ["17"] = "udp"}
        local metadata_product = {name = "Firewall"}
        function f(tag, ts, r)
          local activity, denied = activities[r.action] or 6, r.action == "deny"
          local bytes_out, bytes_in = tonumber(r.sentbyte), tonumber(r.rcvdbyte)
          local packets_out, packets_in = tonumber(r.sentpkt), tonumber(r.rcvdpkt)
          return 2, ts, {
            source_type = "firewall", class_uid = 4001, category_uid = 4, time = tonumber(r.eventtime:sub(1, 13)),
            activity_id = activity, type_uid = 400100 + activity, severity_id = severities[r.level] or 1,
            action_id = denied and 2 or 1, action = denied and "Denied" or "Allowed",
            src_endpoint = {ip = r.srcip, port = tonumber(r.srcport), interface_name = r.srcintf, zone = r.srcintfrole,
              owner = r.user and {name = r.user}, proxy_endpoint = r.transip and {ip = r.transip, port = tonumber(r.transport)}},
            dst_endpoint = {ip = r.dstip, port = tonumber(r.dstport), interface_name = r.dstintf, zone = r.dstintfrole,
              svc_name = r.service:lower(), location = {country = r.dstcountry}},
            connection_info = {uid = r.sessionid, protocol_num = tonumber(r.proto), protocol_name = protocols[r.proto] or "icmp",
              direction_id = r.dstintfrole == "wan" and 2 or 1},
            traffic = {bytes_out = bytes_out, bytes_in = bytes_in, packets_out = packets_out, packets_in = packets_in,
              bytes = bytes_in + bytes_out, packets = packets_in + packets_out},
            duration = tonumber(r.duration) * 1000,
            firewall_rule = {uid = r.poluuid, name = r.policyname}, device = {hostname = r.devname, uid = r.devid},
            metadata = {version = "1.6.0", product = metadata_product, event_code = r.logid, log_level = r.level},
          }
        end
  outputs:
    - name: file
      match: log
      path: ${OUT}
      file: out.ndjson
      format: plain
      workers: 1
