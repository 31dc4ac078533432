---
# Copy this, and run: ansible-playbook -i inventory.yml pool.yml
# roles/colloc/defaults/main.yml lists every variable.
all:
  vars:
    colloc_pool: lab
    colloc_resources: {cpu: 64, memory: 256Gi}
    colloc_package: /srv/colloc_1.0.0_amd64.deb
  children:
    colloc_administrator:
      hosts:
        alpha.example:
    colloc_nodes:
      hosts:
        alpha.example:
        beta.example:
          colloc_price: 2.5
          colloc_labels: [disk=ssd]
        gamma.example:
          colloc_address: fd00::5
    colloc_agents:
      hosts:
        alpha.example:
          colloc_tenants:
            - name: web
              quota: {tasks: 20, cpu: 16}
            - name: data
    colloc_coordinator:
      hosts:
        alpha.example:
