class CreateSubscriptions < ActiveRecord::Migration[6.1]
  def change
    rename_column :plans, :cost, :price
    create_table(:subscriptions) { |t| t.references :plan, null: false, foreign_key: { on_delete: :cascade } }
  end
end
