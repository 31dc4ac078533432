---
# Reached by name, by IPv4 and by IPv6. Any one of them can hold all the services.
all:
  vars:
    ansible_user: root
    ansible_python_interpreter: /usr/bin/python3
    colloc_pool: lab
    colloc_resources: {cpu: 1, memory: 1Gi}
    colloc_reserve: {cpu: 100m, memory: 256Mi}
    colloc_init_options: [--min-stay=0, --moves-per-day=0, --replica-gap=0]
  children:
    colloc_administrator:
      hosts:
        vm1:
    colloc_nodes:
      hosts:
        vm1:
          colloc_price: 3
          colloc_labels: [zone=a, disk=ssd]
        vm2:
          colloc_price: 2
          colloc_address: 10.78.0.2
          colloc_capacity: {memory: 400Mi}
        vm3:
          colloc_price: 4
          colloc_address: fd78::3
    colloc_agents:
      hosts:
        vm1:
          colloc_tenants:
            - name: shop
              quota: {tasks: 10}
              settings: {lost_after: 10s}
            - name: blog
    colloc_coordinator:
      hosts:
        vm1:
