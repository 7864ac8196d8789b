package program

import (
	"maps"
	"slices"
	"testing"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/internal/c/syntax"
)

func TestVerbs(t *testing.T) {
	for name, want := range map[string]Action{
		"xmlFreeDoc": Free, "sdsfree": Free, "decrRefCount": Release, "fclose": Release, "FD_CLOSEONEXEC": NoAction,
		"spin_unlock_irq": Unlock, "mutex_release": Unlock, "mutex_destroy": Release, "lock_init": Begin, "up_read": Unlock,
		"set_free_callback": Keep, "is_locked": NoAction, "freeze": NoAction, "block_size": NoAction, "_": NoAction,
	} {
		if got := VerbOf(name).Action; got != want {
			t.Errorf("%s has the action %d, want %d", name, got, want)
		}
	}
}

func TestCalleesInOtherFiles(t *testing.T) {
	files := map[string]string{
		"app/main.c": "#include <lib/all.h>\nvoid f(struct job *j) { job_copy(j); job_owner(j); job_file(j); job_end(j); job_loop(j); }",
		"include/lib/all.h": `struct job *job_copy(struct job *); struct user *job_owner(struct job *);
			void job_file(struct job *); int job_end(struct job *); void job_loop(struct job *);`,
		"lib/job.c": `#include "lib/all.h"
			struct job *job_copy(struct job *j) { struct job *c = malloc(1); if (!c) return NULL; c->id = j->id; return c; }
			struct user *job_owner(struct job *j) { return j->owner; }
			void job_file(struct job *j) { last = j; }
			int job_end(struct job *j) { if (busy) return -1; free(j->name); free(j); return 0; }
			void job_loop(struct job *j) { job_loop(j); }`,
		"lib/other.c": "",
	}
	var read []string
	source := New(slices.Sorted(maps.Keys(files)), func(name string) *syntax.File {
		read = append(read, name)
		return syntax.Outline(files[name])
	}).Source("app/main.c")
	calls := source.Functions[0].Graph().Nodes[1:]
	copies, finds, keeps, ends, loops := calls[0], calls[1], calls[2], calls[3], calls[4]

	if got := source.Callee(copies).Result(copies); got != (Result{Fresh: true, Nullable: true, Seen: true}) {
		t.Errorf("job_copy gives %+v", got)
	}
	if got := source.Callee(finds).Result(finds); got != (Result{Borrowed: true, Seen: true}) {
		t.Errorf("job_owner gives %+v", got)
	}
	if !source.Callee(copies).Effect(copies, 0).OnlyReads() || !source.Callee(keeps).Effect(keeps, 0).Has(Keeps) {
		t.Error("job_file alone keeps its argument")
	}
	if got, want := source.Callee(ends).Frees(ends, 0), []Freed{{"", flow.Zero}, {"->name", flow.Zero}}; !slices.Equal(got, want) {
		t.Errorf("job_end frees %+v, want %+v", got, want)
	}
	if !source.Callee(loops).Effect(loops, 0).Has(Unseen) {
		t.Error("recursion must end in not knowing")
	}
	if slices.Contains(read, "lib/other.c") {
		t.Error("a file that no question needs was read")
	}
}
