---
# A .deb on the machine that runs Ansible. If empty, `colloc` comes from the hosts' apt sources.
colloc_package: ""

# Read once, when the pool is founded. `colloc charter` changes its terms afterwards.
colloc_pool: pool
colloc_resources: {cpu: 64, memory: 256Gi}  # each with the largest node's size
colloc_init_options: []  # more words for `colloc init`, like [--failures, 1]

# Read once, when a member joins.
colloc_name: "{{ inventory_hostname }}"  # of a node or coordinator
colloc_price: 1
colloc_reserve: {cpu: 250m, memory: 512Mi}  # taken off the cpu and memory that are detected

# Each has a `name`, and may have a `quota` like {tasks: 20}, which is read once, and `settings`.
colloc_tenants: []

# The rest is applied at every run, and a change restarts the daemon.
colloc_capacity: {}  # in place of what is detected; every other resource of the pool must be here
colloc_labels: []
colloc_driver: exec

# Where other members reach this host, and where its daemons listen. Neither has a port.
colloc_address: "{{ ansible_host | default(inventory_hostname) }}"
colloc_bind: "{{ '::' if ':' in colloc_address else '0.0.0.0' }}"
colloc_node_port: 7460
colloc_coordinator_port: 7461

# More keys for the INI files. A list repeats its key.
colloc_node_settings: {}
colloc_coordinator_settings: {}

colloc_drain_seconds: 300
colloc_health_seconds: 120  # that the pool may take to be whole
