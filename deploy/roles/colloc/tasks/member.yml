---
# Enrols and runs `colloc_member`. Only an invitation and a reply travel, and neither is secret. A
# run that is cut short anywhere here is finished by the next.
- name: Invite the {{ colloc_member.daemon }}
  ansible.builtin.command:
    argv: "{{ words + colloc_member.offer | default([]) }}"
  vars:
    words: [colloc, invite, "--{{ colloc_member.role }}={{ colloc_member.name }}", "{{ colloc_as_administrator }}"]
  delegate_to: "{{ colloc_administrator_host }}"
  register: colloc_invitation
  changed_when: false
  when: colloc_entries == []

- name: Make the key of the {{ colloc_member.daemon }}
  ansible.builtin.command:
    argv: "{{ words + colloc_member.joining | default([]) | reject('match', '[^=]*=$') | list }}"
    stdin: "{{ colloc_invitation.stdout }}"
    creates: "{{ colloc_member.folder }}/{{ colloc_member.daemon }}.ini"
  vars:
    words: [colloc, join, "-", "--dir={{ colloc_member.folder }}"]
  when: colloc_invitation is not skipped

# Up to [capacity], which holds what `join` detected.
- name: Write the settings of the {{ colloc_member.daemon }}
  ansible.builtin.replace:
    path: "{{ colloc_member.folder }}/{{ colloc_member.daemon }}.ini"
    regexp: (?s)\A.+?(?=\n\[capacity\]|\Z)
    replace: "{{ lookup('ansible.builtin.template', 'section.ini.j2') | regex_replace('\\\\', '\\\\\\\\') }}"
  register: colloc_settings

- name: Write the capacity that the inventory gives
  ansible.builtin.lineinfile:
    path: "{{ colloc_member.folder }}/{{ colloc_member.daemon }}.ini"
    regexp: ^{{ item.key | regex_escape }} *=
    line: "{{ item.key }} = {{ item.value }}"
  loop: "{{ colloc_member.capacity | default({}) | dict2items }}"
  register: colloc_amounts

- name: Start the {{ colloc_member.daemon }}
  ansible.builtin.systemd:
    name: "{{ colloc_member.unit }}"
    enabled: true
    state: "{{ 'restarted' if colloc_settings.changed or colloc_amounts.changed else 'started' }}"

- name: Read the reply of the {{ colloc_member.daemon }}
  ansible.builtin.slurp:
    src: "{{ colloc_member.folder }}/{{ colloc_member.daemon }}.reply"
  register: colloc_reply
  when: colloc_invitation is not skipped

- name: Accept the {{ colloc_member.daemon }}
  ansible.builtin.command:
    argv: [colloc, invite, --accept=-, --wait, "{{ colloc_as_administrator }}"]
    stdin: "{{ colloc_reply.content | b64decode }}"
  delegate_to: "{{ colloc_administrator_host }}"
  throttle: 1
  changed_when: true
  when: colloc_invitation is not skipped
