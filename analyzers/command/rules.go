package command

import (
	"encoding/json"
	"maps"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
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

func (b *ruleBook) load(pass *diffgate.Pass, key string) {
	stored := map[string]diffgate.Rule{}
	if data, ok := pass.Load(key); !ok || json.Unmarshal(data, &stored) != nil || stored == nil {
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
	if data, err := json.Marshal(b.rules); err == nil && len(b.rules) > 0 {
		pass.Store(key, data)
	}
}
