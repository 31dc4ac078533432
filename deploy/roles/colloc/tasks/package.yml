---
- name: Copy the package
  ansible.builtin.copy:
    src: "{{ colloc_package }}"
    dest: /var/cache/colloc.deb
    mode: "0644"
  when: colloc_package | length > 0

- name: Install the copy
  ansible.builtin.apt:
    deb: /var/cache/colloc.deb
    update_cache: true
  when: colloc_package | length > 0

- name: Install the newest package that apt knows
  ansible.builtin.apt:
    name: colloc
    state: latest  # noqa: package-latest
    update_cache: true
  when: colloc_package | length == 0
