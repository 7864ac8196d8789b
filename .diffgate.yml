fail-on: note
