"""Works out each agent's own changes, even where several share a checkout.

the checkout ─▶ snapshots ─▶ changes ─▶ attribution ─▶ steps, in the ledger ─▶ report ─▶ patches
                             the times of turns ─┘ └─ the edit calls in the agents' logs
"""
