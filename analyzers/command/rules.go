package command

import (
	"maps"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
)

// A ruleBook collects the descriptions of rules that a tool's reports carry.
// It is cached, since a run that the cache answers sees no report.
type ruleBook struct {
	mu    sync.Mutex
	rules map[string]diffgate.Rule
}

func (b *ruleBook) add(rules []diffgate.Rule) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.rules == nil {
		b.rules = map[string]diffgate.Rule{}
	}
	for _, rule := range rules {
		b.rules[rule.ID] = rule
	}
}

func (b *ruleBook) describe(id string) diffgate.Rule {
	b.mu.Lock()
	defer b.mu.Unlock()
	rule := b.rules[id]
	rule.ID = id
	return rule
}

const storedRules = cache.Table[map[string]diffgate.Rule]("command rules")

func (b *ruleBook) load(pass *diffgate.Pass, key string) {
	stored, _ := storedRules.Load(pass, key)
	if stored == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.Copy(stored, b.rules)
	b.rules = stored
}

func (b *ruleBook) store(pass *diffgate.Pass, key string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.rules) > 0 {
		storedRules.Store(pass, key, b.rules)
	}
}
