require 'test_helper'

# Every test changes the same plan, so each would see the versions of the one before if they were left.
class CommittedTest < HistoryTestCase
  setup do
    @plan = plans(:basic)
    @then = Time.current
  end

  test 'each request has its own actor' do
    browser = ActionDispatch::Integration::Session.new(Rails.application)
    browser.patch "/plans/#{@plan.id}", params: { price: 11, user: "o'hara" }
    browser.patch "/plans/#{@plan.id}", params: { price: 12 }
    Current.set(actor: 'job') { Plan.transaction(isolation: :serializable) { Plan.update_all(price: 13) } }
    @plan.update!(price: 14)
    assert_equal [[10, nil], [11, "o'hara"], [12, nil], [13, 'job'], [14, nil]],
                 History.versions(@plan).pluck('price', 'actor')
  end

  test 'the query cache keeps the past and the present apart' do
    @plan.update!(price: 20)
    Plan.cache do
      Plan.transaction do
        assert_equal 20, Plan.first.price
        assert_equal 10, History.as_of(@then) { Plan.first }.price
        assert_equal 20, Plan.first.price
        Plan.first.update!(name: 'plus')
      end
    end
    assert_equal [['basic', 10], ['basic', 20], ['plus', 20]], History.versions(@plan).pluck('name', 'price')
  end

  test 'a record from the past is not saved, and loads nothing from the present' do
    @plan.update!(price: 20)
    plan = History.as_of(@then) { Subscription.includes(:plan) }.first.plan
    assert_equal 10, plan.price
    assert_raises(ActiveRecord::ReadOnlyRecord) { plan.update!(name: 'plus') }
    assert_raises(ActiveRecord::StrictLoadingViolationError) { History.as_of(@then) { Subscription.first }.plan }
  end
end

class RolledBackTest < ActiveSupport::TestCase
  test 'it makes no versions' do
    assert_empty History.versions(Plan.create!(name: 'plus', price: 30))
  end
end
