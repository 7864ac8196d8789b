fail-on: note
go: {tags: [bench]}
