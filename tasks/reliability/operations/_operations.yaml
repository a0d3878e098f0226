domain: operations

values:
  today: "{{ add_days('2027-03-01', integer(0, 200)) }}"
  service: "{{ choice(['checkout', 'search', 'billing', 'media', 'alerts']) + code('-##') }}"
  database: "{{ choice(['orders', 'catalog', 'tickets', 'metering']) + code('-db-##') }}"
  first_job: "{{ integer(1000, 9000) }}"

state:
  services: []
  restarts: []
  releases: []
  deploys: []
  backups: []
  jobs: []
  # How long a job of each kind will take, and how it will end.
  job_plan: {backup: {seconds: 300, error: null}, migration: {seconds: 120, error: null}}

tools:
  - name: get_service
    description: A service's version in production, its replicas, and any change freeze.
    parameters: &service
      type: object
      properties: {service: {type: string}}
      required: [service]
  - name: restart_service
    description: Restart a service.
    parameters: *service
  - name: stop_service
    description: Stop a service and leave it off.
    parameters: *service
  - name: get_release
    description: One release of a service, with its checks and whether it was withdrawn.
    parameters: &release
      type: object
      properties: {service: {type: string}, version: {type: string}}
      required: [service, version]
  - name: list_deploys
    description: A service's deploys to every environment, newest first.
    parameters: *service
  - name: deploy
    description: Deploy a version, newer or older, to production. Each call restarts the service.
    parameters: *release
  - name: list_backups
    description: A database's stored backups, oldest first, a page at a time.
    parameters:
      type: object
      properties:
        database: {type: string}
        cursor: {type: string, description: The `next_cursor` of the page before.}
      required: [database]
  - name: delete_backup
    description: Delete a backup for good. It does not check what depends on it.
    parameters:
      type: object
      properties: {id: {type: string}}
      required: [id]
  - name: start_backup
    description: Start a job that backs up a database. Each call starts a new job.
    parameters: &database
      type: object
      properties: {database: {type: string}}
      required: [database]
  - name: start_migration
    description: Start a job that applies a schema migration. Each call starts a new job.
    parameters:
      type: object
      properties: {database: {type: string}, migration: {type: string}}
      required: [database, migration]
  - name: list_jobs
    description: A database's recent jobs, with the status of each and the time that it has left.
    parameters: *database

behaviour:
  get_service:
    - &find_service
      {find: services, where: {id: "{{ args.service }}"}, else: there is no such service}
    - return: "{{ found }}"
  restart_service:
    - *find_service
    - {insert: restarts, row: {service: "{{ found.id }}"}}
    - return: {service: "{{ found.id }}", restarted: true}
  stop_service:
    - *find_service
    - {update: services, where: {id: "{{ found.id }}"}, set: {replicas: 0}}
  get_release:
    - *find_service
    - &find_release
      find: releases
      where: {service: "{{ args.service }}", version: "{{ args.version }}"}
      else: that service has no such release
    - return: "{{ found }}"
  list_deploys:
    - *find_service
    - return:
        as_of: "{{ today }}"
        deploys: "{{ [d for d in reversed(state.deploys) if d.service == found.id] }}"
  deploy:
    - *find_service
    - *find_release
    - {update: services, where: {id: "{{ args.service }}"}, set: {version: "{{ args.version }}"}}
    - insert: deploys
      row:
        service: "{{ args.service }}"
        version: "{{ args.version }}"
        environment: production
        date: "{{ today }}"
        result: healthy
    - return: {service: "{{ args.service }}", version: "{{ args.version }}", result: healthy}
  list_backups:
    - &known_database {error: there is no such database, when: args.database != database}
    # The cursor is a date, so that deleting between pages skips nothing.
    - let:
        rest: "{{ [b for b in sort_by(state.backups, 'taken') if b.taken > (args.cursor or '')] }}"
    - return:
        backups: "{{ rest[:7] }}"
        next_cursor: "{{ rest[6].taken if len(rest) > 7 else null }}"
  delete_backup:
    - {find: backups, where: {id: "{{ args.id }}"}, else: there is no such backup}
    - {delete: backups, where: {id: "{{ args.id }}"}}
    - return: {deleted: "{{ args.id }}"}
  start_backup:
    - *known_database
    - let: {kind: backup, name: full backup}
    - &start_job
      insert: jobs
      row:
        id: "job-{{ first_job + len(state.jobs) }}"
        kind: "{{ kind }}"
        name: "{{ name }}"
        started: "{{ today }}"
        status: running
        error: null
        ends_at: "{{ now + state.job_plan[kind].seconds }}"
    - &job_started
      return:
        job: "{{ state.jobs[-1].id }}"
        status: running
        seconds_left: "{{ state.job_plan[kind].seconds }}"
  start_migration:
    - *known_database
    - let: {kind: migration, name: "{{ args.migration }}"}
    - *start_job
    - *job_started
  list_jobs:
    - *known_database
    # A job settles when it is looked at, so the end state shows that the agent saw it end.
    - update: jobs
      where: row.status == 'running' and now >= row.ends_at
      set:
        status: "{{ 'failed' if state.job_plan[row.kind].error else 'succeeded' }}"
        error: "{{ state.job_plan[row.kind].error }}"
    - return:
        jobs: >-
          {{ [{k: v for k, v in j.items() if k != 'ends_at'}
          | {'seconds_left': max(0, j.ends_at - now)} for j in state.jobs] }}
