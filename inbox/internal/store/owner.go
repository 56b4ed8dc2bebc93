package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
)

// ownerTable has at most one row: the owner's name, and a random id of the store.
const ownerTable = "bbsign_owner"

const ownerAdvice = "Give this inbox a file of its own, or a schema with inboxpg.WithSchema. " +
	"If both run the same callbacks, give them the same inbox.WithName. To inspect or retry events, use OpenAdmin"

// An Owner is the application whose callbacks run a store's events.
type Owner struct {
	Name string
	// Chosen says that the name is from WithName, and not the program's.
	Chosen bool
}

// Claim migrates the store and records its owner, or refuses it if it has another.
// Until release is called, this process can claim it again only by a chosen name.
func Claim(ctx context.Context, db Database, o Owner) (release func(), err error) {
	// A stranger is refused before it can migrate the store to its own version.
	c, err := readCatalog(ctx, db)
	if err == nil && c.has(ownerTable) {
		_, err = o.check(ctx, db)
	}
	if err != nil {
		return nil, err
	}
	if err := Migrate(ctx, db); err != nil {
		return nil, err
	}
	insert := "INSERT INTO " + db.Dialect().Table(ownerTable) + " VALUES (1, $1, $2) ON CONFLICT DO NOTHING"
	if err := db.Query(ctx, Into(), insert, o.Name, rand.Text()); err != nil {
		return nil, err
	}
	id, err := o.check(ctx, db)
	if err != nil {
		return nil, err
	}
	return o.register(id + db.Place())
}

// check returns the store's id, unless it has another owner.
func (o Owner) check(ctx context.Context, db Database) (id string, err error) {
	name := o.Name
	err = db.Query(ctx, Into(&name, &id), "SELECT name, store FROM "+db.Dialect().Table(ownerTable))
	if err == nil && name != o.Name {
		err = fmt.Errorf("it belongs to %q, and %q would take that program's events. %s", name, o.Name, ownerAdvice)
	}
	return id, err
}

// claims has the stores that this process is working.
var (
	claimsMu sync.Mutex
	claims   = map[string]claim{}
)

type claim struct {
	inboxes int
	chosen  bool
}

func (o Owner) register(store string) (release func(), err error) {
	claimsMu.Lock()
	defer claimsMu.Unlock()
	c := claims[store]
	if c.inboxes > 0 && (!c.chosen || !o.Chosen) {
		return nil, fmt.Errorf("this process has it open already, and each inbox would take the other's events. "+
			"One inbox can serve every tenant. %s", ownerAdvice)
	}
	claims[store] = claim{c.inboxes + 1, o.Chosen}
	return sync.OnceFunc(func() {
		claimsMu.Lock()
		defer claimsMu.Unlock()
		if c := claims[store]; c.inboxes > 1 {
			claims[store] = claim{c.inboxes - 1, c.chosen}
		} else {
			delete(claims, store)
		}
	}), nil
}
