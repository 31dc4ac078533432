---
colloc_home: /var/lib/colloc
colloc_administrator_host: "{{ groups.colloc_administrator | first }}"
colloc_as_administrator: --config={{ colloc_home }}/admin/admin.ini

# The charter's entry for `colloc_member`, if it has one, as charter.yml found it.
colloc_entries: >-
  {{ (colloc_charter.stdout | from_json).members | rejectattr('removed') | selectattr('role', '==', colloc_member.role)
     | selectattr('name', '==', colloc_member.name | string) | list }}

colloc_listen_host: "{{ '[%s]' % colloc_bind if ':' in colloc_bind else colloc_bind }}"
colloc_advertised_host: "{{ '[%s]' % colloc_address if ':' in colloc_address else colloc_address }}"

# What member.yml needs to know of each kind of member.
colloc_node_member:
  role: node
  name: "{{ colloc_name }}"
  daemon: node
  unit: colloc-node
  folder: "{{ colloc_home }}/node"
  offer: ["--price={{ colloc_price }}"]
  joining:
    - --advertise={{ colloc_node_ini.advertise }}
    - --capacity={{ colloc_capacity.items() | map('join', '=') | join(',') }}
    - --reserve={{ colloc_reserve.items() | rejectattr(0, 'in', colloc_capacity) | map('join', '=') | join(',') }}
  settings: "{{ colloc_node_ini }}"
  capacity: "{{ colloc_capacity }}"
colloc_node_ini: "{{ colloc_node_defaults | combine(colloc_node_settings) }}"
colloc_node_defaults:
  listen: "{{ colloc_listen_host }}:{{ colloc_node_port }}"
  advertise: "{{ colloc_advertised_host }}:{{ colloc_node_port }}"
  driver: "{{ colloc_driver }}"
  labels: "{{ colloc_labels }}"

colloc_coordinator_member:
  role: coordinator
  name: "{{ colloc_name }}"
  daemon: coordinator
  unit: colloc-coordinator
  folder: "{{ colloc_home }}/coordinator"
  joining: ["--advertise={{ colloc_coordinator_ini.advertise }}"]
  settings: "{{ colloc_coordinator_ini }}"
colloc_coordinator_ini: "{{ colloc_coordinator_defaults | combine(colloc_coordinator_settings) }}"
colloc_coordinator_defaults:
  listen: "{{ colloc_listen_host }}:{{ colloc_coordinator_port }}"
  advertise: "{{ colloc_advertised_host }}:{{ colloc_coordinator_port }}"

colloc_agent_member:
  role: tenant
  name: "{{ colloc_tenant.name }}"
  daemon: agent
  unit: colloc-agent@{{ colloc_tenant.name }}
  folder: "{{ colloc_home }}/agents/{{ colloc_tenant.name }}"
  offer: ["--quota={{ (colloc_tenant.quota | default({})).items() | map('join', '=') | join(',') or 'none' }}"]
  settings: "{{ colloc_tenant.settings | default({}) }}"
