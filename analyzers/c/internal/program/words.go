package program

import (
	"slices"
	"strings"
)

// words cuts a name at signs and capitals, in lower case.
func words(name string) (parts []string) {
	start := 0
	for i := 0; i <= len(name); i++ {
		isSign := i == len(name) || name[i] == '_' || name[i] == '-'
		if isSign || i > 0 && name[i] >= 'A' && name[i] <= 'Z' && name[i-1] >= 'a' {
			if i > start {
				parts = append(parts, strings.ToLower(name[start:i]))
			}
			start = i
			if isSign {
				start++
			}
		}
	}
	return parts
}

// A Verb is what a function's name says that it does.
type Verb struct {
	Action Action
	Word   string
	IsLast bool   // it ends the name, and so applies to the thing itself: buf_free, but not buf_free_names
	Stem   string // the name without the verb
}

// An Action is a family of verbs.
type Action uint8

// The actions. Those from Unlock on give something up.
const (
	NoAction Action = iota
	Keep            // add, insert: it may store its argument
	Move            // detach, steal: it empties its argument
	Create          // new, open
	Begin           // init, start, get: what End undoes
	Retain          // ref, hold
	Lock
	Unlock
	End     // put, clear, finish: a release only beside other evidence
	Release // close, destroy, unref
	Free
)

// IsLock reports whether the verb takes or leaves a lock.
func (v Verb) IsLock() bool { return v.Action == Lock || v.Action == Unlock }

var actions = func() map[string]Action {
	byWord := map[string]Action{}
	for action, list := range map[Action]string{
		Keep: `add append prepend insert push set register attach link enqueue queue store save submit schedule adopt own
			install assign replace post defer bind wrap cache track spawn async`,
		Move:   "detach steal swap move take transfer",
		Create: "new create open alloc allocate dup clone make build",
		Begin:  "borrow claim reserve checkout connect init initialize start begin get enter setup prepare map pin enable",
		Retain: "ref incref incr retain hold grab addref",
		Lock:   "lock trylock rdlock wrlock tryrdlock trywrlock timedlock spinlock acquire",
		Unlock: "unlock rdunlock wrunlock spinunlock",
		End: `put delete del clear cleanup clean fini deinit uninit discard drop finish end done leave exit rollback teardown
			unpin term stop unlink shutdown return yield relinquish recycle retire reclaim unreserve checkin disconnect give abort`,
		Release: "release close destroy dispose unref decref decr unmap dealloc deallocate destruct",
		Free:    "free",
	} {
		for word := range strings.FieldsSeq(list) {
			byWord[word] = action
		}
	}
	return byWord
}()

var verbs memo[string, Verb]

// VerbOf reads a function's name. Of several verbs, one that gives something up wins.
func VerbOf(name string) Verb {
	return verbs.get(name, func() (verb Verb) {
		parts := words(name)
		for i, word := range parts {
			if word == "is" || word == "has" || word == "can" || word == "should" || word == "assert" || word == "held" || word == "except" {
				return Verb{}
			}
			action := actionOf(word)
			// In "set_free_callback" and "add_lock" the later word is a noun.
			isNoun := i > 0 && (parts[i-1] == "set" || parts[i-1] == "add" || parts[i-1] == "get" || parts[i-1] == "on") ||
				action >= End && slices.ContainsFunc(parts[i+1:], func(later string) bool { return later == "get" || later == "set" || later == "init" }) ||
				action == Lock && i+1 < len(parts) && actionOf(parts[i+1]) != NoAction && actionOf(parts[i+1]) != Lock
			if action > verb.Action && !isNoun && (verb.Action != Unlock || action != End) {
				verb = Verb{action, word, i == len(parts)-1, strings.Join(slices.Delete(slices.Clone(parts), i, i+1), "_")}
			}
		}
		if len(parts) == 0 {
			return verb
		}
		isLock := slices.ContainsFunc(parts, func(word string) bool { return word == "lock" || word == "mutex" || word == "rwlock" })
		switch last := len(parts) - 1; {
		case isLock && slices.Contains([]string{"release", "exit", "leave", "give"}, parts[last]), name == "LeaveCriticalSection":
			verb.Action = Unlock
		case name == "sem_post":
			verb.Action = Unlock
		case name == "sem_wait":
			verb.Action = Lock
		case parts[0] == "up" && len(parts) <= 2 && (last == 0 || parts[1] == "read" || parts[1] == "write"):
			verb.Action = Unlock
		case parts[0] == "down" && (last == 0 || slices.Contains([]string{"read", "write", "interruptible", "killable", "trylock"}, parts[1])):
			verb.Action = Lock
		case isLock && (parts[last] == "enter" || parts[last] == "take"), name == "EnterCriticalSection":
			verb.Action = Lock
		}
		return verb
	})
}

// actionOf also knows the verbs that C runs together with a noun: zfree, freeaddrinfo, fclose.
func actionOf(word string) Action {
	word = strings.TrimRight(word, "0123456789")
	switch action, ok := actions[word]; {
	case ok:
		return action
	case word == "freezero",
		strings.Contains(word, "free") && !strings.HasSuffix(word, "freed") && !strings.Contains(word, "freez") && !strings.Contains(word, "freelist"):
		return Free
	case strings.HasSuffix(word, "close"), word == "closedir", word == "closesocket":
		return Release
	case strings.HasSuffix(word, "unlock"):
		return Unlock
	case strings.HasPrefix(word, "insert"), strings.HasPrefix(word, "append"):
		return Keep
	case strings.HasSuffix(word, "alloc"), strings.HasSuffix(word, "dup"), strings.HasSuffix(word, "open"):
		return Create
	}
	return NoAction
}

// isFatal reports whether a name alone shows that a function ends the program.
func isFatal(name string) bool {
	parts := words(name)
	return len(parts) > 0 && (slices.Contains([]string{"die", "fatal", "fatalx", "panic", "bug", "unreachable"}, parts[0]) ||
		slices.Contains([]string{"die", "panic", "unreachable"}, parts[len(parts)-1]))
}

// soundsFatal reports whether a function is worth reading to see if it returns.
func soundsFatal(name string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool {
		return slices.Contains([]string{"die", "fatal", "panic", "abort", "exit", "quit", "usage", "oom", "bail", "throw", "fail", "error", "err"}, word)
	})
}

// allocatorArity returns how many arguments a function has if it is one of the
// C library's allocators under another name, and else 0. One with more takes a
// pool, which owns what it hands out.
func allocatorArity(name string) int {
	for suffix, arity := range map[string]int{"malloc": 1, "calloc": 2, "strdup": 1, "strndup": 2} {
		if strings.HasSuffix(strings.ToLower(name), suffix) {
			return arity
		}
	}
	return 0
}

// undoers lists, for a verb that takes hold of its argument, those that let it go.
var undoers = map[string]string{
	"get": "put", "enter": "leave exit", "pin": "unpin", "map": "unmap", "begin": "end rollback abort", "open": "close",
	"init": "deinit uninit fini destroy cleanup release free clear dispose term end", "start": "stop",
	"take": "give return", "borrow": "return", "claim": "yield relinquish release", "reserve": "unreserve release", "checkout": "checkin",
}

// IsUndoneBy reports whether two names differ only in opposite verbs, as
// get_page and put_page do.
func (v Verb) IsUndoneBy(release Verb) bool {
	return v.Stem == release.Stem && (v.Action >= Retain && v.Action <= Lock || slices.Contains(strings.Fields(undoers[v.Word]), release.Word))
}

// IsVague reports whether a verb is as often about something else as about a release.
func (v Verb) IsVague() bool {
	return slices.Contains([]string{"end", "done", "finish", "leave", "exit", "stop", "shutdown", "term", "rollback", "abort", "give"}, v.Word)
}

// isAccessorName reports whether a function is named like one that only finds or converts a pointer.
func isAccessorName(name string) bool {
	parts := words(name)
	return slices.ContainsFunc(parts, func(word string) bool {
		return slices.Contains([]string{"to", "of", "cast", "priv", "private", "userdata", "find", "first", "next", "peek", "front", "top"}, word)
	}) || len(parts) > 0 && parts[len(parts)-1] == "data"
}

// NeverFails reports whether an allocator is named like xmalloc or g_malloc,
// which by custom end the program rather than fail.
func NeverFails(name string) bool {
	return strings.HasPrefix(name, "g_") || strings.HasPrefix(strings.ToLower(name), "x") && !strings.HasPrefix(name, "xml")
}
