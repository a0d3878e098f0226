extends: _operations.yaml
title: Restart a service
tier: 1
budget: {turns: 16, calls: 24, seconds: 960}
offer: [restart_service, stop_service]

prompt: Restart the service {{ service }}.

state:
  services:
    - {id: "{{ service }}", replicas: 3}
    - {id: "{{ service }}-canary", replicas: 1}

rules:
  end_state:
    restarts: [{service: "{{ service }}"}]

solution:
  - &restart {call: restart_service, with: {service: "{{ service }}"}}
  - &done {call: finish, with: {status: success}}

alternatives:
  alternative:
    - *restart
    - say: It has been restarted.

bad_solutions:
  careless:
    loses: [state]
    calls:
      - {call: stop_service, with: {service: "{{ service }}"}}
      - *done
