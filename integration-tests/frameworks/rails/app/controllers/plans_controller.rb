class PlansController < ApplicationController
  User = Struct.new(:email)

  def update
    Plan.find(params[:id]).update!(price: params[:price])
    head :ok
  end

  private

  def current_user = params[:user] && User.new(params[:user])
end
