"""All that a front end needs: open a workspace, list its findings, update it, plan repairs and apply them."""
